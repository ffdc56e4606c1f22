/* Text as Windows tools save it. */
#pragma once

#include "cudacheck/base/text.h"

#include <stdbool.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF" /* in UTF-8 */
#define UTF16_UNSUPPORTED "in UTF-16, for which this system's iconv has no module"

/* "UTF-16LE" or "UTF-16BE" if the bytes begin with that byte-order mark, or with ASCII text
 * in that encoding; otherwise NULL. */
const char *utf16_encoding(const char *bytes, size_t size);

/* Appends the bytes to `text` as UTF-8, without any half of a surrogate pair that stands alone.
 * `*size` becomes the length of a character that is cut off at the end. Returns false if iconv
 * lacks the encoding. */
bool utf16_append(Text *text, const char *encoding, const char *bytes, size_t *size);
