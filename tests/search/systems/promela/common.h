/* A step is atomic. A send to a full queue and a dropped message each fail an assertion. */
bit overflow, lost, broken;
#define FAIL(flag) flag = 1; assert(!flag); flag = 0
#define SEND(queue, message) if :: full(queue) -> FAIL(overflow) :: nfull(queue) -> queue!message fi
