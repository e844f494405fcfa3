/* The part of a codec that reads and writes dates and times. */
#pragma once

#include "checks/values/codec.h"

/* Whether its values are read as SQLite stores times, and so may be numbers: see stored_time.h. */
bool codec_reads_stored_times(const Codec *codec);

/* False if the value is no date or timestamp, or no time of day. */
bool codec_read_moment(Codec *codec, const Value *value, CanonicalValue *canonical);
bool codec_read_time(Codec *codec, const Value *value, CanonicalValue *canonical);
Value codec_moment_value(Codec *codec, const CanonicalValue *canonical);
