#include "base/error.h"

GQuark tl_error_quark(void)
{
    return g_quark_from_static_string("tl-error-quark");
}

void tl_error_set_out_of_memory(GError **error)
{
    g_set_error_literal(error, TL_ERROR, TL_ERROR_LIMIT, "There is not enough memory for the index.");
}
