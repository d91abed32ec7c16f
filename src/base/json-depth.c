#include "base/json-depth.h"

size_t tl_json_find_unsafe(TlBytes text, int max_depth)
{
    int64_t depth = 0;
    bool in_string = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (in_string) {
            at += byte == '\\';
            in_string = byte != '"';
            continue;
        }
        in_string = byte == '"';
        depth = MAX(depth + (byte == '{' || byte == '[') - (byte == '}' || byte == ']'), 0);
        if (depth > max_depth || byte == '\'' || byte == '/' || byte == '#')
            return at;
    }
    return text.size;
}
