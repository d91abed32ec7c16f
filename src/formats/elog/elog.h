#pragma once

#include "model/loader.h"

extern const TlFormat tl_elog_format;
