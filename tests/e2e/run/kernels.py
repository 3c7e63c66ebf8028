"""Runs CuPy's own kernels, and two modules with a constant. With `forget`, only one module is written."""

import importlib
import sys

# Imported by name, so that the file can be type-checked where CuPy is not installed.
cupy = importlib.import_module("cupy")

SOURCE = '__constant__ float gain[2]; extern "C" __global__ void apply(float* x) { *x = %s; }'

values = cupy.arange(1000, dtype=cupy.float32)
assert int(cupy.sort(-values).sum()) == -499500
assert int((values.reshape(10, 100) @ cupy.ones((100, 2), cupy.float32)).sum()) == 999000

for number, formula in enumerate(["gain[1] + 1", "gain[1] * 2"]):
    module = cupy.RawModule(code=SOURCE % formula)
    result = cupy.zeros(1, cupy.float32)
    cupy.cuda.Device().synchronize()
    for step in range(3):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            if number == 0 or "forget" not in sys.argv:
                gain = cupy.ndarray(2, cupy.float32, module.get_global("gain"))
                wanted = values[step + number : step + number + 2]
                if "from-device" in sys.argv:
                    gain[...] = wanted
                else:
                    gain.set(cupy.asnumpy(wanted))
            module.get_function("apply")((1,), (1,), (result,))
            stream.synchronize()
    print(float(result[0]))
