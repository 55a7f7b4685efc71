#include "textflag.h"

GLOBL offset<>(SB), NOPTR, $8

// gettime stands in for the vDSO's clock_gettime(DI clock, SI *timespec).
TEXT gettime<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $228, AX // SYS_clock_gettime
	SYSCALL
	TESTL DI, DI  // CLOCK_REALTIME is 0
	JNZ done
	MOVQ offset<>(SB), CX
	MOVQ (CX), CX
	ADDQ CX, (SI)
done:
	RET

// func skew(seconds *byte)
TEXT ·skew(SB), NOSPLIT, $0-8
	MOVQ seconds+0(FP), AX
	MOVQ AX, offset<>(SB)
	LEAQ gettime<>(SB), AX
	MOVQ AX, runtime·vdsoClockgettimeSym(SB)
	RET
