#include "common.h"
mtype = { put, get, stored, item }
chan buffer = [4] of { mtype };
chan writer = [4] of { mtype };
chan reader = [4] of { mtype };

active proctype Buffer() {
  byte held; bool putWaits, getWaits;
end:
  do
  :: atomic { putWaits && held < 2 -> putWaits = 0; held++; SEND(writer, stored) }
  :: atomic { getWaits && held > 0 -> getWaits = 0; held--; SEND(reader, item) }
  :: atomic { !(putWaits && held < 2) && !(getWaits && held > 0) && nempty(buffer) ->
       if
       :: buffer?put -> if :: held < 2 -> held++; SEND(writer, stored) :: else -> putWaits = 1 fi
       :: buffer?get -> if :: held > 0 -> held--; SEND(reader, item) :: else -> getWaits = 1 fi
       fi }
  od
}

active proctype Writer() { do :: atomic { SEND(buffer, put) }; writer?stored od }
active proctype Reader() { do :: atomic { SEND(buffer, get) }; reader?item od }
