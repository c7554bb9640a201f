/* Each thread has a copy of a variable that is declared ATX_THREAD_LOCAL, and reaches it as
 * ATX_OF_THREAD(variable). MinGW's own _Thread_local allocates, and aborts if it cannot. */
#ifndef ANYTEX_PLATFORM_THREAD_LOCAL_H
#define ANYTEX_PLATFORM_THREAD_LOCAL_H

#if defined(__MINGW32__) && defined(__x86_64__)
void *atx_copy_of_thread(void *variable);
#define ATX_THREAD_LOCAL __attribute__((section(".tls$")))
#define ATX_OF_THREAD(variable) (*(__typeof__(&(variable)))atx_copy_of_thread(&(variable)))
#else
#define ATX_THREAD_LOCAL _Thread_local
#define ATX_OF_THREAD(variable) (variable)
#endif

#endif
