#include "checks/values/inet.h"

#include <arpa/inet.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

typedef struct {
    int family;
    uint8_t bytes[IPV6_BITS / 8];
    unsigned bits;
    unsigned prefix;
} Address;

static bool parse(const char *text, size_t length, Address *address)
{
    char copy[INET6_ADDRSTRLEN + sizeof "/128"];
    if (length == 0 || length >= sizeof copy || memchr(text, '\0', length) != NULL)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    const bool is_v6 = strchr(copy, ':') != NULL;
    *address = (Address){.family = is_v6 ? AF_INET6 : AF_INET, .bits = is_v6 ? IPV6_BITS : IPV4_BITS};
    guint64 prefix = address->bits;
    char *slash = strchr(copy, '/');
    if (slash != NULL) {
        *slash = '\0';
        if (!g_ascii_string_to_unsigned(slash + 1, 10, 0, address->bits, &prefix, NULL))
            return false;
    }
    address->prefix = (unsigned)prefix;
    return inet_pton(address->family, copy, address->bytes) == 1;
}

static bool read_inet(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    Address address;
    if (!value_has_bytes(value) || !parse(value->data, value->length, &address))
        return false;
    char text[INET6_ADDRSTRLEN];
    g_string_assign(codec->scratch, inet_ntop(address.family, address.bytes, text, sizeof text));
    if (address.prefix != address.bits)
        g_string_append_printf(codec->scratch, "/%u", address.prefix);
    *canonical = notation_scratch_text(codec);
    return true;
}

static bool is_network(const Address *address)
{
    for (unsigned bit = address->prefix; bit < address->bits; bit++)
        if ((address->bytes[bit / 8] & (0x80U >> (bit % 8))) != 0)
            return false;
    return true;
}

/* MariaDB's inet4 and inet6 hold an address of one family, with no prefix. */
static bool holds(const DbType *type, const Address *address)
{
    if (g_ascii_strcasecmp(type->name, "inet4") == 0)
        return address->family == AF_INET && address->prefix == address->bits;
    if (g_ascii_strcasecmp(type->name, "inet6") == 0)
        return address->family == AF_INET6 && address->prefix == address->bits;
    return strcmp(type->name, "cidr") != 0 || is_network(address);
}

static bool write_inet(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    Address address;
    if (codec->type->notation == NOTATION_INET &&
        !(parse(canonical->data, canonical->length, &address) && holds(codec->type, &address)))
        return false;
    return codec_plain_value(codec, canonical, value);
}

const NotationReader inet_reader = {
    .kind = COMPARE_NOTATION, .suits = notation_suits_like_or_text, .read = read_inet, .write = write_inet};
