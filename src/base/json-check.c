#include "base/json-check.h"

#include "base/json-reader.h"

bool tl_json_check(TlBytes text, unsigned max_depth, TlJsonFault *fault)
{
    TlJsonReader reader = tl_json_reader(text);
    reader.is_strict = true;
    bool valid = tl_json_check_value(&reader, max_depth);
    if (valid) {
        tl_json_peek(&reader);
        valid = reader.at == reader.end || tl_json_expect(&reader, "nothing after the value");
    }
    *fault = (TlJsonFault){(size_t)(reader.at - text.data), reader.expected};
    return valid;
}
