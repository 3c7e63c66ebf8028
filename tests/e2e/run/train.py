"""Trains a small model on the GPU, after running the main function of each shared library that is named."""

import ctypes
import importlib
import sys

# Imported by name, so that the file can be type-checked where PyTorch is not installed.
torch = importlib.import_module("torch")

for library in sys.argv[1:]:
    ctypes.CDLL(library).main()

torch.manual_seed(0)
nn = torch.nn
model = nn.Sequential(
    nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Dropout(0.1), nn.Flatten(), nn.Linear(288, 4)
).cuda()
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
images = torch.randn(32, 3, 8, 8, device="cuda")
labels = torch.randint(4, (32,), device="cuda")
losses = []
for _ in range(30):
    optimiser.zero_grad()
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimiser.step()
    losses.append(loss.item())
assert losses[-1] < losses[0] / 2, losses
print("trained")
