// The library's one export and one native method.
#include "bridge.h"

#include <string.h>

// The reply starts with the verb's error. NULL without memory.
static jbyteArray JNICALL call(JNIEnv *env, jclass caller, jint verb, jlong handle, jobject object,
                               jbyteArray arguments) {
    (void)caller;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Java holds pointers as numbers
    tla_request request = {.env = env, .object = object, .handle = (void *)(intptr_t)handle};
    jbyteArray reply = NULL;
    tla_put_number(&request.out, TILLONCE_OK);
    if (request.out.data && tla_message_from_java(env, arguments, &request.in)) {
        int64_t error = tla_verbs[verb](&request);
        memcpy(request.out.data, &error, sizeof error);
        reply = tla_message_to_java(env, &request.out);
    }
    tla_message_free(&request.in);
    tla_message_free(&request.out);
    return reply;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK) {
        return JNI_ERR;
    }
    JNINativeMethod method = {"call", "(IJLdev/tillonce/Host;[B)[B", __extension__(void *) call};
    jclass native = (*env)->FindClass(env, "dev/tillonce/Native");
    bool ready = native && (*env)->RegisterNatives(env, native, &method, 1) == JNI_OK &&
                 tla_hosts_start(vm, env);
    return ready ? JNI_VERSION_1_6 : JNI_ERR;
}
