/* Text as the definition of an object, which must equal itself in every syntax, and as a line of SHOW GRANTS. */
#include "checks/db/mysql/grants.h"
#include "checks/objects/definitions.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    for (SqlSyntax syntax = SYNTAX_UNKNOWN; syntax <= SYNTAX_SQLITE; syntax++) {
        const DefinitionContext context = {
            .syntax = {syntax, syntax}, .schema = {"a", "a"}, .printed_by_two_versions = true};
        g_assert(definitions_compare(text, text, &context) == DEFINITIONS_SAME);
        const char *half = text + strlen(text) / 2;
        g_assert(definitions_compare(text, half, &context) == definitions_compare(half, text, &context));
    }
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_ptr_array_add(lines, text);
    g_autoptr(GPtrArray) grants = mysql_grants_parse(lines);
    g_assert(grants->len == 1 || !mysql_grants_allow(grants, (const char *const[]){"SELECT", NULL}, "a", "b"));
    return 0;
}
