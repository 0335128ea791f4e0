/* COUNT in a ring. With ORDERED, each takes the fork with the lower number first. */
#include "common.h"
mtype = { take, put, granted }
chan forks[COUNT] = [4] of { mtype, byte };
chan diners[COUNT] = [4] of { mtype };
byte state[COUNT];
#define WantsFirst 1
#define WantsSecond 2
#define Eating 3
#define BECOME(new) state[me] = new; \
  if :: state[0] == Eating && state[1] == NOT_MEANWHILE -> FAIL(broken) :: else fi

proctype Fork(byte me) {
  chan deferred = [COUNT] of { byte };
  byte who; bool held;
end:
  do
  :: atomic { !held && nempty(deferred) -> deferred?who; held = 1; SEND(diners[who], granted); who = 0 }
  :: atomic { held && forks[me]?[take, who] -> forks[me]?take, who; deferred!who; who = 0 }
  :: atomic { held && forks[me]?[put, who] -> forks[me]?put, _; held = 0 }
  :: atomic { !held && len(deferred) == 0 && forks[me]?[take, who] ->
              forks[me]?take, who; held = 1; SEND(diners[who], granted); who = 0 }
  :: atomic { !held && len(deferred) == 0 && forks[me]?[put, who] -> forks[me]?put, _; FAIL(lost) }
  od
}

proctype Philosopher(byte me, first, second) {
  do
  :: atomic { BECOME(WantsFirst); SEND(forks[first], take(me)) }
     atomic { diners[me]?granted; BECOME(WantsSecond); SEND(forks[second], take(me)) }
     atomic { diners[me]?granted; BECOME(Eating) }
     atomic { BECOME(0); SEND(forks[first], put(me)); SEND(forks[second], put(me)) }
  od
}

init {
  byte at;
  atomic {
    for (at : 0 .. COUNT - 1) {
      run Fork(at);
      if
      :: ORDERED && at == COUNT - 1 -> run Philosopher(at, 0, at)
      :: else -> run Philosopher(at, at, (at + 1) % COUNT)
      fi
    }
  }
}
