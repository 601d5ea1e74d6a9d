/* The MC146818 real-time clock. The VMM has no date, so it starts on 1 January 2000. */
#ifndef VMM_USER_X86_PC_RTC_H
#define VMM_USER_X86_PC_RTC_H

void rtc_attach(void);

#endif
