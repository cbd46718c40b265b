#include "textflag.h"

// func swapControl(next uint32) (previous uint32)
TEXT ·swapControl(SB), NOSPLIT, $0-12
	STMXCSR previous+8(FP)
	LDMXCSR next+0(FP)
	RET
