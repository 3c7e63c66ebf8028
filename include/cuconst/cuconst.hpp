// All of cuconst, for the .cu and .cpp files that write or read shared variables from the host.
#pragma once

#include <cuconst/declare.hpp>

#if !CUCONST_DETAIL_IS_MODULE
#include <cuconst/attach.hpp>
#include <cuconst/batch.hpp>
#include <cuconst/detail/host_symbols.hpp>
#include <cuconst/error.hpp>
#include <cuconst/hold.hpp>
#include <cuconst/lifecycle.hpp>
#include <cuconst/memcpy.hpp>
#include <cuconst/set.hpp>
#include <cuconst/symbol.hpp>
#include <cuconst/where.hpp>
#endif
