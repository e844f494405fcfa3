/* Any text through the scan that prepares a config for libconfig. Includes are left out: they would read files. */
#include "service/config/document.h"
#include "tests/fuzz/fuzz.h"

/* Every number has become text, and every node can be placed for a message. */
static void check_node(const Document *document, const config_setting_t *node)
{
    g_autofree char *place = document_place(document, node);
    g_assert(g_str_has_prefix(place, "fuzzed.conf"));
    g_assert(!config_setting_is_number(node));
    for (int i = 0; i < config_setting_length(node); i++)
        check_node(document, config_setting_get_elem(node, (unsigned)i));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (strstr(text, "@include") != NULL)
        return 0;
    GError *error = NULL;
    g_autoptr(Document) document = document_parse("fuzzed.conf", text, &error);
    if (!fuzz_outcome(document != NULL, &error))
        return 0;
    check_node(document, document_root(document));
    for (guint i = 0; i < document_entries(document)->len; i++)
        check_node(document, g_array_index(document_entries(document), DocumentEntry, i).node);
    return 0;
}
