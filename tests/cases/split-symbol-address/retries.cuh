#pragma once
__constant__ int retries = 3;
