/* A library that only lends its soname to the front that it depends on. A symlink would not satisfy
 * the dynamic loader under LD_PRELOAD. The symbol keeps it from being taken for a backend. */
const char anympi_companion = 0;
