/* Android's two kinds of su, each deaf to the other's syntax:
 * AOSP's `su UID COMMAND...` and, with -DMAGISK, `su -c COMMAND`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
#ifdef MAGISK
    if (argc == 3 && !strcmp(argv[1], "-c") && !setgid(0) && !setuid(0))
        execlp("sh", "sh", "-c", argv[2], NULL);
#else
    if (argc > 2 && argv[1][0] != '-' && !setgid(atoi(argv[1])) && !setuid(atoi(argv[1])))
        execvp(argv[2], argv + 2);
#endif
    fputs("su: invalid arguments\n", stderr);
    return 1;
}
