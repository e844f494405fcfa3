#include "service/setup/sampling/transform_sql.h"

#include "checks/plan/conversion_sql.h"

typedef struct {
    const char *engine;
    const Dialect *dialect;
    const DbType *type;
    int32_t offset;         /* of the source's zone */
    int32_t session_offset; /* in which SQL sees an instant */
    GPtrArray *patterns;    /* with $ for the column */
} Speller;

static void add(Speller *speller, const char *engines, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* `engines` is NULL for any. A generic dialect may take another's SQL. */
static void add(Speller *speller, const char *engines, const char *format, ...)
{
    if (engines && !strstr(engines, speller->engine) && !g_str_equal(speller->engine, "generic"))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(speller->patterns, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static SqlOperand column_on(const Speller *speller, const char *engine)
{
    return (SqlOperand){.engine = engine, .type = speller->type, .sql = "$"};
}

static void spell_power(Speller *speller, int32_t power)
{
    const SqlOperand column = column_on(speller, speller->engine);
    g_autofree char *scaled = conversion_scale(&column, power);
    g_autofree char *divisor = conversion_power_text(-power);
    add(speller, NULL, "%s", scaled);
    if (power > 0)
        add(speller, NULL, "round(%s)", scaled);
    else if (type_is_exact_number(speller->type) && !speller->type->dynamic)
        add(speller, NULL, "$ / %s.0", divisor);
}

static void spell_epoch(Speller *speller, const Transform *transform)
{
    static const char *const engines[] = {"postgresql", "mysql", "sqlite"};
    const int32_t offset = speller->type->kind == TYPE_INSTANT ? speller->session_offset : speller->offset;
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        const SqlOperand column = column_on(speller, engines[i]);
        g_autofree char *sql = transform->kind == TRANSFORM_TO_EPOCH
                                   ? conversion_to_epoch(&column, transform->amount, offset)
                                   : conversion_from_epoch(&column, transform->amount, offset);
        add(speller, engines[i], "%s", sql);
    }
}

static char *shifted(const Speller *speller, int32_t seconds)
{
    const ChecksumSql *checksums = speller->dialect->checksums;
    if (g_str_equal(speller->engine, "sqlite"))
        return g_strdup_printf("datetime($, '%d seconds')", seconds);
    return seconds != 0 && checksums && checksums->shift ? checksums->shift("$", seconds) : g_strdup("$");
}

static void spell_date(Speller *speller, bool compact)
{
    g_autofree char *time =
        shifted(speller, speller->type->kind == TYPE_INSTANT ? speller->offset - speller->session_offset : 0);
    if (compact) {
        add(speller, "postgresql oracle dameng", "to_char(%s, 'YYYYMMDD')", time);
        add(speller, "mysql", "date_format(%s, '%%Y%%m%%d')", time);
        add(speller, "sqlite", "strftime('%%Y%%m%%d', %s)", time);
    } else {
        add(speller, "sqlite", "date(%s)", time);
        add(speller, "oracle", "trunc(%s)", time);
        add(speller, "postgresql mysql sqlserver dameng trino hive spark", "cast(%s as date)", time);
    }
}

static void spell_mask(Speller *speller, const Transform *mask)
{
    const int32_t head = mask->head;
    const int32_t tail = mask->tail;
    const char *at_sign = g_str_equal(speller->engine, "postgresql") ? "strpos($, '@')" : "instr($, '@')";
    const bool to_at_sign = tail == TAIL_FROM_AT_SIGN;
    const bool has_right = strstr("postgresql mysql sqlserver generic", speller->engine) != NULL;
    g_autofree char *start = g_strdup_printf(has_right ? "left($, %d)" : "substr($, 1, %d)", head);
    g_autofree char *end = to_at_sign ? g_strdup_printf("substr($, %s)", at_sign)
                                      : g_strdup_printf(has_right ? "right($, %d)" : "substr($, -%d)", tail);
    g_autofree char *fills = g_strnfill((gsize)mask->amount, mask->fill);
    g_autofree char *middle =
        mask->amount > 0 ? g_strdup_printf("'%s'", fills)
                         : g_strdup_printf("repeat('%c', %s - %d)", mask->fill, to_at_sign ? at_sign : "char_length($)",
                                           head + (to_at_sign ? 1 : tail));
    char *all[] = {start, middle, tail != 0 ? end : NULL, NULL};
    char **parts = head > 0 ? all : all + 1;
    g_autofree char *arguments = g_strjoinv(", ", parts);
    g_autofree char *standard = g_strjoinv(" || ", parts);
    g_autofree char *added = g_strjoinv(" + ", parts);
    add(speller, "mysql hive spark", "concat(%s)", arguments);
    add(speller, "postgresql sqlite oracle dameng trino", "%s", standard);
    g_autofree char *of_a_number = sql_fill(standard, "$::text");
    if (speller->type->kind != TYPE_TEXT)
        add(speller, "postgresql", "%s", of_a_number);
    add(speller, "sqlserver", "%s", added);
}

static void spell_hash(Speller *speller, const Transform *hash)
{
    const GChecksumType type = (GChecksumType)hash->amount;
    const int bits = (int)g_checksum_type_get_length(type) * 8;
    const char *text = speller->type->kind == TYPE_TEXT ? "$" : "$::text";
    if (type == G_CHECKSUM_MD5) {
        add(speller, "mysql hive spark", "md5($)");
        add(speller, "postgresql", "md5(%s)", text);
    } else if (type == G_CHECKSUM_SHA1) {
        add(speller, "mysql hive spark", "sha1($)");
    } else {
        add(speller, "mysql hive spark", "sha2($, %d)", bits);
        add(speller, "postgresql", "encode(sha%d(convert_to(%s, 'UTF8')), 'hex')", bits, text);
    }
    for (guint i = 0; i < speller->patterns->len && hash->upper; i++) {
        g_autofree char *lower = speller->patterns->pdata[i];
        speller->patterns->pdata[i] = g_strdup_printf("upper(%s)", lower);
    }
}

static void spell_one_line(Speller *speller, const Transform *transform)
{
    SqlOperand column = column_on(speller, speller->engine);
    g_autofree char *sql = g_strdup(column.sql);
    for (int character = 1; character < ' '; character++) {
        if (!transform_removes(transform, character))
            continue;
        g_autofree char *inner = g_steal_pointer(&sql);
        column.sql = inner;
        sql = conversion_replace(&column, (char)character, transform->fill ? " " : "");
    }
    add(speller, NULL, "%s", sql);
}

static void spell(Speller *speller, const Transform *transform)
{
    static const char *const everywhere[] = {[TRANSFORM_TRIM] = "trim($)",
                                             [TRANSFORM_LOWER] = "lower($)",
                                             [TRANSFORM_UPPER] = "upper($)",
                                             [TRANSFORM_YES_NO] = "case $ when '1' then 'Y' when '0' then 'N' end"};
    switch (transform->kind) {
    case TRANSFORM_POWER:
        spell_power(speller, transform->amount);
        break;
    case TRANSFORM_FROM_EPOCH:
    case TRANSFORM_TO_EPOCH:
        spell_epoch(speller, transform);
        break;
    case TRANSFORM_SHIFT:
        g_ptr_array_add(speller->patterns, shifted(speller, transform->amount));
        break;
    case TRANSFORM_DATE:
    case TRANSFORM_COMPACT_DATE:
        spell_date(speller, transform->kind == TRANSFORM_COMPACT_DATE);
        break;
    case TRANSFORM_MASK:
        spell_mask(speller, transform);
        break;
    case TRANSFORM_HASH:
        spell_hash(speller, transform);
        break;
    case TRANSFORM_NUMBER_FOR_NULL:
        add(speller, NULL, "coalesce($, %d)", transform->amount);
        break;
    case TRANSFORM_ONE_LINE:
        spell_one_line(speller, transform);
        break;
    default:
        if (everywhere[transform->kind])
            add(speller, NULL, "%s", everywhere[transform->kind]);
    }
}

/* Some syncs pass over an empty text or an epoch of 0, and others do not. NULL if that makes no difference. */
static const char *guarded_column(const Transform *transform, const DbType *type)
{
    if (transform->kind == TRANSFORM_FROM_EPOCH)
        return "nullif({column}, 0)";
    const bool hides = transform->kind == TRANSFORM_MASK || transform->kind == TRANSFORM_HASH;
    return hides && type->kind == TYPE_TEXT ? "nullif({column}, '')" : NULL;
}

static int32_t offset_after(const TableSample *sample, int64_t days)
{
    return zone_offset_at(sample->sides[SOURCE]->zone, sample->day.wall + days * SECONDS_PER_DAY);
}

GPtrArray *transform_spellings(const TableSample *sample, guint source, const Transform *transform)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
    Speller speller = {.engine = sampled_side_engine(sample->sides[SOURCE]),
                       .dialect = sampled_relation(sample->sides[SOURCE])->dialect,
                       .type = &sample_column(sample, SOURCE, source)->type,
                       .offset = offset_after(sample, 0),
                       .session_offset = sample_check_offset(sample),
                       .patterns = patterns};
    spell(&speller, transform);
    GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
    const char *guarded = guarded_column(transform, speller.type);
    for (guint i = 0; i < patterns->len; i++) {
        g_ptr_array_add(spellings, sql_fill(patterns->pdata[i], "{column}"));
        if (guarded)
            g_ptr_array_add(spellings, sql_fill(patterns->pdata[i], guarded));
    }
    return spellings;
}

bool transform_fixes_a_changing_offset(const TableSample *sample, guint source, const Transform *transform)
{
    const bool is_instant = sample_column(sample, SOURCE, source)->type.kind == TYPE_INSTANT;
    const TransformKind kind = transform->kind;
    const bool fixes =
        (kind == TRANSFORM_FROM_EPOCH && !g_str_equal(sampled_side_engine(sample->sides[SOURCE]), "postgresql")) ||
        (kind == TRANSFORM_TO_EPOCH && !is_instant) ||
        ((kind == TRANSFORM_DATE || kind == TRANSFORM_COMPACT_DATE) && is_instant);
    return fixes && (offset_after(sample, 0) != offset_after(sample, 120) ||
                     offset_after(sample, 0) != offset_after(sample, 240));
}
