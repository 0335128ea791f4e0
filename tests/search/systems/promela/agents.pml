#include "common.h"
mtype = { get, info, failure, die }
chan user = [4] of { mtype };
chan agent = [4] of { mtype };

proctype InfoAgent() {
end:
  do
  :: agent?get -> atomic { if :: SEND(user, info) :: SEND(user, failure) fi }
  :: agent?die -> break
  od
}

active proctype UserAgent() {
alone:
  run InfoAgent();
  do
  :: atomic { SEND(agent, get) }
     do :: user?info -> break :: atomic { user?failure -> FAIL(lost) } od
  :: agent!die; _nr_pr == 1 -> goto alone
  od
}
