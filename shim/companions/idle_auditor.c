/* The auditor of a 32-bit process, which has no front. It bows out, where the loader would complain of a
 * missing one. */
unsigned la_version(unsigned loaders) { return 0; }
