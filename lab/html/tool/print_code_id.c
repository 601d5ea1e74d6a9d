/* For the build, which heads each line table with the id of the program that it describes. */
#include "lab/system/fail.h"
#include "lab/system/files.h"
#include "lab/trace/code_id.h"

int main(int argc, char **argv)
{
    if (argc != 2)
        fail(STATUS_BAD_CALL, "usage: print-code-id FILE");
    struct bytes file = read_file(argv[1], MAX_INPUT_SIZE);
    printf("%lx\n", code_id(file.data, file.size));
    return STATUS_OK;
}
