#!/bin/bash
# link.flags names every wrapper and nothing else, and so does link-hip.flags under HIP.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"

nm --defined-only "lib/lib${library}_stub.a" | sed -n 's/.* [WV] __wrap_//p' | sort >defined
sed -n 's/^-Xlinker --wrap=//p' "$flags_file" | sort >listed
expect_text defined MemcpyToSymbol
diff defined listed || fail "the wrappers (<) and the flags (>) differ"
