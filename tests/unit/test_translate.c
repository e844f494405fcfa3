/* Reading English text against the catalogue. */
#include "common/catalogue.h"
#include "common/translate.h"
#include "tests/unit/unit.h"

static void assert_chinese(const char *english, const char *expected)
{
    g_autofree char *chinese = translate(LANGUAGE_ZH, english);
    assert_string_equal(chinese, expected);
}

static char *repeated(const char *start, const char *text, int times)
{
    GString *all = g_string_new(start);
    for (int i = 0; i < times; i++)
        g_string_append(all, text);
    return g_string_free(all, false);
}

TEST(english_and_null_pass_through)
{
    g_autofree char *english = translate(LANGUAGE_EN, "the target lacks tax");
    assert_string_equal(english, "the target lacks tax");
    assert_null(translate(LANGUAGE_ZH, NULL));
    assert_chinese("", "");
    assert_chinese("the target lacks \xff", "the target lacks \xff");
}

TEST(phrases_nest_and_change_places)
{
    assert_chinese("about 1,200 missing, 1 extra against 9,000 rows at the source (13.3%)",
                   "估计缺失 1,200 行、多出 1 行，源端共 9,000 行（13.3%）");
    assert_chinese("in 3 of the 40 changed rows examined, only paid_at is 5 h 30 min later at the target",
                   "在所查看的不一致的 40 行里的 3 行中，只有 paid_at 在目标端晚了 5 小时 30 分钟");
    assert_chinese("the sum of 金额 is off by under 0.001%, over 2 groups",
                   "金额 的合计相差不足 0.001%，涉及 2 个分组");
}

TEST(each_clause_and_line_is_read)
{
    assert_chinese("rule r is broken: 1 row with no v (10%); the sync is at fault\n\nthe sync failed\n",
                   "规则 r 未通过：1 行的 v 为空（10%）；问题出在同步\n\n同步失败\n");
}

TEST(names_stay_as_they_are)
{
    static const char *const names[] = {"missing", "source", "1 row", "the sync failed", "%{1}", "%s%n", "a: b (c)"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *english =
            g_strdup_printf("rule %s is broken: 2 rows whose %s is out of range (1%%)", names[i], names[i]);
        g_autofree char *chinese = g_strdup_printf("规则 %s 未通过：2 行的 %s 超出范围（1%%）", names[i], names[i]);
        assert_chinese(english, chinese);
    }
}

TEST(a_servers_words_stay_as_they_are)
{
    assert_chinese("ERROR: right parenthesis is missing; see line 3: x",
                   "ERROR: right parenthesis is missing; see line 3: x");
    assert_chinese("near (1; check url", "near (1；请检查 url");
    assert_chinese("reading dw.t: a.db: no such column: x", "读取 dw.t 时出错：a.db: no such column: x");
    assert_chinese("connection 'dw': FATAL: no entry; go away; check the user, password and database",
                   "连接 'dw'：FATAL: no entry; go away；请检查用户名、密码和数据库名");
}

TEST(hundreds_of_clauses_are_all_read)
{
    g_autofree char *english =
        repeated("the sync failed", "; in all 20 changed rows, a_column is cut to 2 decimal places", 1000);
    g_autofree char *chinese = repeated("同步失败", "；在不一致的全部 20 行中，a_column 被截断到 2 位小数", 1000);
    assert_chinese(english, chinese);
}

/* Each of these could be read in more ways than could ever be tried. */
TEST(a_line_that_passes_the_limits_loses_nothing)
{
    static const char *const pieces[] = {"Q: ",    "reading Q: ", "column 'Q' of x is y, but ",
                                         "in Q, ", "Q; ",         "Q is x at the source, and "};
    enum { TIMES = 5000 };
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autofree char *start = repeated("", pieces[i], TIMES);
        g_autofree char *english = g_strconcat(start, "the format 'a' gives 'b' at the target: interrupted", NULL);
        g_autofree char *chinese = translate(LANGUAGE_ZH, english);
        g_auto(GStrv) between = g_strsplit(chinese, "Q", -1);
        assert_int_equal(g_strv_length(between), TIMES + 1);
    }
}

typedef struct {
    char *english;
    char *chinese;
} Sample;

/* One that nests nothing. */
static const CatalogueEntry *plain_sentence(void)
{
    const CatalogueEntry *const *entry = (const CatalogueEntry *const *)catalogue_group(SENTENCE_GROUP)->pdata;
    while ((*entry)->english->len > 1)
        entry++;
    return *entry;
}

/* Takes the choice, and the entry of each nested group, that `turn` picks. */
static Sample sample_of(const CatalogueEntry *entry, guint turn)
{
    GString *english = g_string_new(NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry->english->len; i++) {
        const FormatPart *part = &g_array_index(entry->english, FormatPart, i);
        Sample value = {0};
        if (part->kind == PART_GROUP) {
            const GPtrArray *group = catalogue_group(part->text);
            value = sample_of(
                g_str_equal(part->text, SENTENCE_GROUP) ? plain_sentence() : group->pdata[turn % group->len], turn / 2);
        } else {
            value.english = part->kind == PART_FIXED    ? g_strdup(part->text)
                            : part->kind == PART_CHOICE ? g_strdup(part->choices[turn % g_strv_length(part->choices)])
                                                        : g_strdup_printf(part->kind == PART_NUMBER ? "%u" : "x%u", i);
            value.chinese = g_strdup(value.english);
        }
        g_string_append(english, value.english);
        g_free(value.english);
        if (part->kind == PART_FIXED)
            g_free(value.chinese);
        else
            g_ptr_array_add(arguments, value.chinese);
    }
    GString *chinese = g_string_new(NULL);
    for (guint i = 0; i < entry->chinese->len; i++) {
        const FormatPart *part = &g_array_index(entry->chinese, FormatPart, i);
        g_string_append(chinese, part->kind == PART_FIXED ? part->text
                                 : part->choices          ? part->choices[turn % g_strv_length(part->choices)]
                                                          : arguments->pdata[part->argument]);
    }
    return (Sample){g_string_free(english, false), g_string_free(chinese, false)};
}

static char *without_spaces(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    return g_strjoinv("", words);
}

TEST(no_sentence_is_mistaken_for_another)
{
    const GPtrArray *sentences = catalogue_group(SENTENCE_GROUP);
    for (guint i = 0; i < sentences->len; i++) {
        for (guint turn = 0; turn < 12; turn++) {
            const Sample sample = sample_of(sentences->pdata[i], turn);
            g_autofree char *chinese = translate(LANGUAGE_ZH, sample.english);
            g_autofree char *found = without_spaces(chinese);
            g_autofree char *expected = without_spaces(sample.chinese);
            assert_string_equal(found, expected);
            g_free(sample.english);
            g_free(sample.chinese);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(english_and_null_pass_through),
        cmocka_unit_test(phrases_nest_and_change_places),
        cmocka_unit_test(each_clause_and_line_is_read),
        cmocka_unit_test(names_stay_as_they_are),
        cmocka_unit_test(a_servers_words_stay_as_they_are),
        cmocka_unit_test(hundreds_of_clauses_are_all_read),
        cmocka_unit_test(a_line_that_passes_the_limits_loses_nothing),
        cmocka_unit_test(no_sentence_is_mistaken_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
