/* Prints what an export's encoding makes of one row, given as arguments; with none, the labels. */
#include <stdio.h>

#include "top_encode.h"

int main(int argc, char **argv)
{
    top_input_t inputs[TOP_INPUTS];
    int refused;

    if (argc == 1) {
#ifdef TOP_CLASSES
        for (int i = 0; i < TOP_CLASSES; i++)
            printf("%s%c", top_labels[i], 0);
#else
        printf("%.17g %.17g", top_decode(1.5f), (double)top_encode_target(top_decode(1.5f)));
#endif
        return 0;
    }
    if (argc != 1 + TOP_TABLE_COLUMNS)
        return 255;
    refused = top_encode_row((const char *const *)argv + 1, inputs);
    for (int i = 0; !refused && i < TOP_INPUTS; i++)
        printf("%.17g ", (double)inputs[i]);
    return refused;
}
