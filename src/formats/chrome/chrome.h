/* Chrome JSON, the Trace Event Format: what Chrome, PyTorch, clang, Bazel, Node and many others write. */
#pragma once

#include "model/load/loader.h"

extern const TlFormat tl_chrome_format;
