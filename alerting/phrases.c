#include "alerting/phrases.h"

static const char *const phrases[PHRASES][LANGUAGES] = {
    [SAY_CRITICAL] = {"CRITICAL: ", "严重："},
    [SAY_WARNING] = {"WARNING: ", "警告："},
    [SAY_RECOVERED] = {"RECOVERED: $1", "已恢复：$1"},
    [SAY_CLOSED] = {"CLOSED by $2: $1", "已由 $2 关闭：$1"},
    [SAY_EXPIRED] = {"EXPIRED: no host has reported for a day that $1", "已过期（一天内没有主机再报告）：$1"},
    [SAY_DOWNGRADED] = {"STOOD DOWN: $1 (still open as a warning, which this channel does not take)",
                        "已降级：$1（仍为警告，本通道不再通知）"},
    [SAY_REROUTED] = {"STOOD DOWN: $1 (still open, but no longer routed to this channel)",
                      "已转出：$1（仍未解决，本通道不再通知）"},
    [SAY_WAS_CRITICAL] = {" (no longer critical)", "（已不再严重）"},
    [SAY_UPDATE] = {" (update)", "（情况有变）"},
    [SAY_WORSE] = {" (worse than before)", "（情况恶化）"},
    [SAY_STILL] = {" (open for $1)", "（已持续 $1）"},
    [SAY_DIFFERS] = {"$1 differs", "$1 数据不一致"},
    [SAY_SUSPECT] = {"$1 matches, but looks wrong", "$1 两端一致，但数据可疑"},
    [SAY_LOOKS_WRONG] = {"$1 looks wrong", "$1 数据可疑"},
    [SAY_BREAKS] = {"$1 breaks $2", "$1 违反$2"},
    [SAY_DIFFERS_AND_BREAKS] = {"$1 differs, and breaks $2", "$1 数据不一致，且违反$2"},
    [SAY_RULE] = {"rule $1", "规则 $1"},
    [SAY_RULES] = {"$1 rules", " $1 条规则"},
    [SAY_NOT_CHECKED] = {"$1 could not be checked", "$1 无法校验"},
    [SAY_SYNC_FAILED] = {"$1: the sync failed", "$1 同步失败"},
    [SAY_SYNC_LATE] = {"$1: the sync is late", "$1 同步未按时完成"},
    [SAY_DATABASE_DOWN] = {"database $1 cannot be reached", "数据库 $1 无法连接"},
    [SAY_SIGNALS_DOWN] = {"the signals in Redis cannot be read, so syncs go unchecked",
                          "无法读取 Redis 中的同步信号，校验已暂停"},
    [SAY_CHANNEL_DOWN] = {"channel $1 is not taking alerts", "告警通道 $1 发送失败"},
    [SAY_TABLE_GOOD] = {"$1 now matches", "$1 数据已一致"},
    [SAY_TABLE_AND_RULES_GOOD] = {"$1 now matches, and passes its rules", "$1 数据一致，规则均已通过"},
    [SAY_RULES_GOOD] = {"$1 now passes its rules", "$1 规则均已通过"},
    [SAY_TABLE_NEARLY_GOOD] = {"$1 is now within its thresholds", "$1 差异已低于阈值"},
    [SAY_TABLES_LISTED] = {"the tables that match $1 can be listed again", "已可列出匹配 $1 的表"},
    [SAY_DATABASE_UP] = {"database $1 can be reached again", "数据库 $1 已可连接"},
    [SAY_SIGNALS_UP] = {"the signals in Redis can be read again", "已可读取 Redis 中的同步信号"},
    [SAY_CHANNEL_UP] = {"channel $1 is taking alerts again", "告警通道 $1 已可发送"},
    [SAY_ROWS] = {"Rows: $1", "行数：$1"},
    [SAY_SIDES] = {"source $1, target $2", "源端 $1，目标端 $2"},
    [SAY_TARGET] = {"target $1", "目标端 $1"},
    [SAY_SAMPLE] = {" in a sample of $1", "（抽样 $1）"},
    [SAY_MISSING] = {"$1 missing", "缺失 $1"},
    [SAY_EXTRA] = {"$1 extra", "多出 $1"},
    [SAY_CHANGED] = {"$1 changed", "不同 $1"},
    [SAY_AT_LEAST] = {"at least ", "至少"},
    [SAY_COLUMNS] = {"Changed columns: $1", "不一致的列：$1"},
    [SAY_FINDING] = {"Found: $1", "发现：$1"},
    [SAY_RULE_BROKEN] = {"rule $1 is broken: $2", "规则 $1 未通过：$2"},
    [SAY_FAILING_ROWS] = {"failing rows: $1", "$1 行不符合"},
    [SAY_FAILING_SHARE] = {"failing rows: $1 ($2)", "$1 行不符合（$2）"},
    [SAY_ROW_COUNT_OFF] = {"its row count of $1 is off by $2", "共 $1 行，与要求相差 $2 行"},
    [SAY_NO_FRESH_ROW] = {"no row is recent enough", "没有足够新的数据"},
    [SAY_SOURCE_FAULT] = {"; the source has the same fault", "；源端存在同样的问题"},
    [SAY_SYNC_FAULT] = {"; the sync is at fault", "；问题出在同步"},
    [SAY_MORE_RULES] = {"Also broken ($1): $2", "另有 $1 条规则未通过：$2"},
    [SAY_UNUSUAL] = {"Unusual: $1: $2", "异常：$1：$2"},
    [SAY_ERROR] = {"Error: $1", "错误：$1"},
    [SAY_DETAIL] = {"Detail: $1", "详情：$1"},
    [SAY_CAUSE] = {"Likely cause: $1: $2", "可能原因：$1：$2"},
    [SAY_ADVICE] = {"What to do: $1", "处理建议：$1"},
    [SAY_SINCE] = {"Has differed since $1", "自 $1 起持续不一致"},
    [SAY_HELD_UP] = {"Not checked ($1): $2", "未能校验（$1 个）：$2"},
    [SAY_OWNER] = {"Owner: $1", "负责人：$1"},
    [SAY_NEXT] = {"Run: $1", "下一步：$1"},
    [SAY_ACKNOWLEDGE] = {"To stop reminders: $1", "停止提醒：$1"},
    [SAY_COUNT_CRITICAL] = {"$1 critical", "严重 $1 项"},
    [SAY_COUNT_WARNING] = {"$1 warning", "警告 $1 项"},
    [SAY_COUNT_RECOVERED] = {"$1 recovered", "已恢复 $1 项"},
    [SAY_COUNT_STOOD_DOWN] = {"$1 stood down", "不再通知 $1 项"},
    [SAY_MORE] = {"… and $1 more", "……另有 $1 项"},
    [SAY_ALL_OF_THEM] = {"All open incidents: $1", "查看全部：$1"},
    [SAY_MINUTES] = {"$1 min", "$1 分钟"},
    [SAY_HOURS] = {"$1 h", "$1 小时"},
    [SAY_DAYS] = {"$1 days", "$1 天"},
    [SAY_TEST] = {"Test of channel $1", "告警通道 $1 测试"},
    [SAY_TEST_BODY] = {"This channel works. Nothing is wrong with your data.", "通道工作正常。这只是一条测试消息。"},
    [SAY_COMMA] = {", ", "，"},
};

typedef struct {
    const char *code;
    const char *words[LANGUAGES];
    const char *chinese_advice;
} CauseWords;

static const CauseWords causes[] = {
    {"duplicate_load", {"loaded twice", "重复加载"}, "清空该分区后重新同步，并让同步任务可以安全重跑。"},
    {"empty_partition", {"one side is empty", "一端分区为空"}, "确认同步已执行，且分区名和格式正确。"},
    {"missing_tail", {"the newest rows are missing", "最新的数据缺失"}, "检查同步是否中断或延迟，然后重新同步。"},
    {"missed_updates", {"updates were missed", "更新未同步"}, "让同步按更新时间而不是创建时间取数，然后重新同步。"},
    {"missed_deletes", {"deletes were missed", "删除未同步"}, "让同步传递删除操作，或整体重载该分区。"},
    {"partition_shift", {"the sides cut the day differently", "两端的日切时间不同"}, "核对两端划分分区所用的时区。"},
    {"time_shift", {"times are shifted", "时间整体偏移"}, "核对同步任务和连接的时区设置。"},
    {"precision_loss", {"precision was lost", "精度丢失"}, "提高目标列的精度，或用列规则 scale 允许该差异。"},
    {"truncation", {"text was cut short", "文本被截断"}, "加长目标列，然后重新同步。"},
    {"charset", {"characters were garbled", "字符集乱码"}, "让同步链路全程使用 UTF-8，然后重新同步。"},
    {"null_mapping",
     {"NULL and a constant were swapped", "NULL 与常量互换"},
     "检查同步任务的空值处理和目标列的默认值。"},
    {"schema_drift",
     {"the target lacks a column or table", "目标端缺少列或表"},
     "在目标端和同步任务中补上缺少的列或表。"},
    {"too_many_in_flight",
     {"too many rows are in flight to verify", "在途数据过多，无法核验"},
     "核对 as_of 是否正确、同步是否完整，并设置 created_column。"},
    {"soft_deletes",
     {"deleted rows are kept with a flag", "删除的行以标记形式保留"},
     "将 deleted_column 设为该标记列。"},
    {"rewritten",
     {"an old snapshot was rewritten", "历史快照被改写"},
     "查明是哪个任务写入了该分区，并从备份恢复；若是有意重载，请用 run --force 重新核对。"},
    {"column_emptied",
     {"a column has gone mostly NULL", "某列大部分变为空值"},
     "查明该列为何不再有值：先检查写入源表的程序，再检查同步任务的字段映射。"},
    {"frozen",
     {"the data has stopped changing", "数据已停止更新"},
     "确认源表仍在写入，且同步读取的不是已停止更新的从库或副本。"},
    {"unusual_size",
     {"far more or fewer rows than usual", "数据量明显异常"},
     "确认上游当天的数据完整且没有重复；若属正常波动，可用 accept 放行。"},
};

void phrase_append(GString *out, Language language, Phrase phrase, const char *first, const char *second)
{
    for (const char *at = phrases[phrase][language]; *at; at++) {
        if (*at != '$') {
            g_string_append_c(out, *at);
            continue;
        }
        const char *value = *++at == '1' ? first : second;
        g_string_append(out, value ? value : "-");
    }
}

char *phrase_text(Language language, Phrase phrase, const char *first, const char *second)
{
    GString *out = g_string_new(NULL);
    phrase_append(out, language, phrase, first, second);
    return g_string_free(out, FALSE);
}

static const CauseWords *cause_words(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if (g_strcmp0(causes[i].code, code) == 0)
            return &causes[i];
    return NULL;
}

const char *phrase_cause(Language language, const char *code)
{
    const CauseWords *known = cause_words(code);
    return known ? known->words[language] : code;
}

const char *phrase_advice(Language language, const Cause *cause)
{
    const CauseWords *known = cause_words(cause->code);
    return known && language == LANGUAGE_ZH ? known->chinese_advice : cause->next;
}
