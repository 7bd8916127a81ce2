/* count plain|binding ITERATIONS PATTERN...    callgrind counts what `counted` runs */
#include "patterns.h"
#include <stdlib.h>
#include <string.h>

__attribute__((noipa)) int counted(pattern *run, long iterations) { return run(iterations) != 0; }

int main(int argc, char **argv) {
    begin_patterns(!strcmp(argv[1], "binding"));
    for (int i = 3; i < argc; i++) {
        pattern *run = find_pattern(argv[i]);
        if (!run(20) || !counted(run, atol(argv[2]))) return 1;
    }
    end_patterns();
    return 0;
}
