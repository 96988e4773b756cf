/*
 * Lists of numbers must give the same reply whether or not they skip jansson's tree. An input is a
 * line of tests/api/requests.txt, or else one byte that picks a frame and then a list's entries.
 * Spaces may follow those, since only a list of some length is read a block at a time.
 */
#include "api/two_readers.h"

enum {
    MOST_BYTES = 8192
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static char text[2 * MOST_BYTES];
    if (count == 0 || count > MOST_BYTES)
        return 0;
    static const char post[] = "POST ";
    if (count > strlen(post) && memcmp(bytes, post, strlen(post)) == 0) {
        *(char *)mempcpy(text, bytes, count) = '\0';
        char *space = strchr(text + strlen(post), ' ');
        if (space) {
            *space = '\0';
            compare_readers(text + strlen(post), space + 1, (size_t)(text + count - space - 1));
        }
        return 0;
    }
    const struct list_frame *frame = &list_frames[bytes[0] % FP_COUNT_OF(list_frames)];
    char *end = mempcpy(stpcpy(text, frame->before), bytes + 1, count - 1);
    end += sprintf(end, "%*s%s", bytes[0] % 2 ? 80 : 0, "", frame->after);
    compare_readers(frame->target, text, (size_t)(end - text));
    return 0;
}
