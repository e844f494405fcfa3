#pragma once

typedef enum { LANGUAGE_EN, LANGUAGE_ZH, LANGUAGES } Language;
