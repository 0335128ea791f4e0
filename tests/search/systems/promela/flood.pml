#include "common.h"
mtype = { item }
chan sink = [3] of { mtype };
active proctype Producer() { do :: atomic { SEND(sink, item) } od }
active proctype Consumer() { end: do :: sink?item od }
