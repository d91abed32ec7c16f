/* The metadata languages. Each fills in and links a new schema; an error starts with line and column. */
#pragma once

#include "base/reader.h"
#include "formats/ctf/schema.h"

#define TL_CTF_RECORD_SEPARATOR 0x1e

/* CTF 1.8 */
bool tl_ctf_parse_tsdl(TlCtfSchema *schema, TlBytes text, GError **error);

/* CTF 2 */
bool tl_ctf_parse_json(TlCtfSchema *schema, TlBytes text, GError **error);
