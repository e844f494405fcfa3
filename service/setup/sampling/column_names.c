#include "service/setup/sampling/column_names.h"

#include "common/names.h"
#include "common/terminal.h"

#define WHEN "(at|on|time|date|datetime|dt|ts|tm|utc|ms)*$"

/* For a name in lower case and without underscores. The short words are initials of pinyin. */
static const char *const patterns[NAME_MEANINGS] = {
    [NAMED_PARTITION] =
        "^(dt|ds|pt|(p|biz|data|stat|snapshot|partition|part)(date|day|dt))$|^(sjrq|ywrq|分区|数据日期)$",
    [NAMED_LOAD_TIME] = "etl|load|sync|ingest|extract|import|^(dw|ods)|^(jz|tb)(rq|sj)$|加载|同步",
    [NAMED_CREATED] = "^(gmt|date|f|sys|row)?(created?|creation|crt|inserted|insert|add|added)" WHEN
                      "|^(ctime|cjsj|lrsj|chuangjian(shijian|sj)|创建时间)$",
    [NAMED_UPDATED] = "^(gmt|date|f|sys|row)?(last)?(updated?|upd|modified|modify|changed)" WHEN
                      "|^([mu]time|(zh)?(gx|xg)sj|(gengxin|xiugai)(shijian|sj)|更新时间|修改时间)$",
    [NAMED_DELETE_MARK] = "delet|remov|discard|tombstone|^f?(is)?del(flag|flg|mark|status|ind|at|time)?$|"
                          "^f?(is)?(valid|invalid)(flag)?$|^(yn|dr|sfsc|scb[zsj]|scsj|sfyx|yxbz)$|shanchu|删除|有效",
    [NAMED_TEST_MARK] = "^f?(is)?(test|demo|mock|fake|sandbox)(flag|flg|data|order|user|account)?$|^sfcs$|ceshi|测试",
    [NAMED_STATUS] = "status|state|^zt$|zhuangtai|状态",
    [NAMED_IDENTIFIER] = "(id|no|key|code|bh|编号)$",
    [NAMED_AMOUNT] = "^(?!.*(id|type)$)((amount|amt|price)|.*(amount|amt|price|total|balance|fee|cost|tax|revenue|"
                     "discount|salary|money|je|金额)(cents?|fen)?$)",
    [NAMED_SECRET] = "passw|pwd|secret|token$|salt$|mima|密码",
};

static const GRegex *regex_for(NameMeaning meaning)
{
    static GRegex *compiled[NAME_MEANINGS];
    if (g_once_init_enter(&compiled[meaning]))
        g_once_init_leave(&compiled[meaning], g_regex_new(patterns[meaning], 0, 0, NULL));
    return compiled[meaning];
}

bool column_name_is_printable(const DbColumn *column)
{
    g_autofree char *safe = terminal_safe(column->name);
    return *safe && g_str_equal(safe, column->name);
}

bool column_is_named(const DbColumn *column, NameMeaning meaning)
{
    g_autofree char *folded = name_fold(column->name);
    return column_name_is_printable(column) && g_regex_match(regex_for(meaning), folded, 0, NULL);
}

bool column_names_are_alike(const DbColumn *first, const DbColumn *second)
{
    g_autofree char *one = name_fold(first->name);
    g_autofree char *other = name_fold(second->name);
    return MIN(strlen(one), strlen(other)) > 1 && (strstr(one, other) || strstr(other, one));
}
