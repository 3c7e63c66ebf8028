// What other engines see of one with another version of the table, once that is in use: an ELF note that
// leads to it.
extern "C" {
const unsigned version_and_vendor[] = {1, 0x10DE};
__attribute__((used, visibility("hidden"))) const void* other_table = version_and_vendor;
}

__asm__(R"(
  .pushsection .note.cuconst, "a", %note
  .balign 4
  .long 8, 4, 2
  .asciz "cuconst"
  .long other_table - .
  .popsection
)");
