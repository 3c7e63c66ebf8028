// Runs the C++ of docs/library.md, which snippets.py puts before this text, and holds it to its comments.
int main() {
  cuconst::set(sim::params, {1, 1, 1});
  cuconst::set(taps, {1, 2, 3, 4});  // the fake knows no initial values
  configure({7, 8}, nullptr);
  const Params params = cuconst::get(sim::params);
  const std::array<float, 4> wanted = {2, 8, 3, 4};
  const bool is_right = params.na == 64 && params.nz == 48 && params.nr == 0 && cuconst::get(steps) == 8 &&
                        cuconst::get(taps) == wanted;

  float* data = nullptr;
  cudaMalloc(&data, sizeof *data);
  run(data, 3, nullptr);
  return is_right && cuconst::get(gain) == 3 ? 0 : 1;
}
