// Runs the C++ of docs/symptoms.md, which snippets.py puts before this text. The fake runs no kernel, so none
// counts.
int main() {
  cuconst::set(hits, 5);
  return prime(2) == 5 && count_hits() == 0 ? 0 : 1;
}
