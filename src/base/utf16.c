#include "cudacheck/base/utf16.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

const char *utf16_encoding(const char *bytes, size_t size)
{
    if (size < 4)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]))
        return "UTF-16LE";
    const bool is_ascii = !bytes[0] && bytes[1] && !bytes[2] && bytes[3];
    return is_ascii || memcmp(bytes, "\xFE\xFF", 2) == 0 ? "UTF-16BE" : NULL;
}

bool utf16_append(Text *text, const char *encoding, const char *bytes, size_t *size)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    for (int error = 0; *size && error != EINVAL;) {
        char block[4096];
        char *end = block;
        size_t room = sizeof block;
        error = iconv(converter, (char **)&bytes, size, &end, &room) == SIZE_MAX ? errno : 0;
        text_add_bytes(text, block, (size_t)(end - block));
        if (error == EILSEQ) {
            bytes += 2;
            *size -= 2;
        }
    }
    iconv_close(converter);
    return true;
}
