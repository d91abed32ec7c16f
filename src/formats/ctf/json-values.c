/* Typed access to JSON that may hold anything. */
#include "formats/ctf/json-parser.h"

JsonNode *tl_ctf_json_member(TlCtfJson *json, JsonObject *object, const char *name, bool required)
{
    JsonNode *node = object ? json_object_get_member(object, name) : NULL;
    if (node && !JSON_NODE_HOLDS_NULL(node))
        return node;
    if (required)
        tl_ctf_json_fail(json, "The fragment lacks a \"%s\".", name);
    return NULL;
}

static bool check(TlCtfJson *json, const JsonNode *node, bool matches, const char *what, const char *expected)
{
    if (node && !matches)
        tl_ctf_json_fail(json, "\"%s\" must be %s.", what, expected);
    return matches;
}

JsonObject *tl_ctf_json_object(TlCtfJson *json, JsonNode *node, const char *what)
{
    bool matches = node && JSON_NODE_HOLDS_OBJECT(node);
    return check(json, node, matches, what, "an object") ? json_node_get_object(node) : NULL;
}

JsonArray *tl_ctf_json_array(TlCtfJson *json, JsonNode *node, const char *what)
{
    bool matches = node && JSON_NODE_HOLDS_ARRAY(node);
    return check(json, node, matches, what, "an array") ? json_node_get_array(node) : NULL;
}

const char *tl_ctf_json_string(TlCtfJson *json, JsonNode *node, const char *what)
{
    if (!check(json, node, tl_ctf_json_holds(node, G_TYPE_STRING), what, "a string"))
        return NULL;
    return tl_arena_strdup(&json->schema->arena, json_node_get_string(node));
}

uint64_t tl_ctf_json_integer(TlCtfJson *json, JsonNode *node, const char *what, uint64_t absent)
{
    bool matches = tl_ctf_json_holds(node, G_TYPE_INT64);
    return check(json, node, matches, what, "an integer") ? (uint64_t)json_node_get_int(node) : absent;
}

JsonObject *tl_ctf_json_get_object(TlCtfJson *json, JsonObject *object, const char *name)
{
    return tl_ctf_json_object(json, tl_ctf_json_member(json, object, name, false), name);
}

JsonArray *tl_ctf_json_get_array(TlCtfJson *json, JsonObject *object, const char *name, bool required)
{
    return tl_ctf_json_array(json, tl_ctf_json_member(json, object, name, required), name);
}

const char *tl_ctf_json_get_string(TlCtfJson *json, JsonObject *object, const char *name, bool required)
{
    const char *text = tl_ctf_json_string(json, tl_ctf_json_member(json, object, name, required), name);
    return !text && required ? "" : text;
}

uint64_t tl_ctf_json_get_integer(TlCtfJson *json, JsonObject *object, const char *name, uint64_t absent)
{
    return tl_ctf_json_integer(json, tl_ctf_json_member(json, object, name, false), name, absent);
}
