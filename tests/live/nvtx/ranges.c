#include <jni.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

JNIEXPORT void JNICALL Java_Ranges_work(JNIEnv *env, jclass class, jstring name)
{
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    (void)class;
    nvtxRangePushA(text);
    nvtxRangePushA("decode");
    usleep(60000);
    nvtxRangePop();
    usleep(20000);
    nvtxRangePop();
    (*env)->ReleaseStringUTFChars(env, name, text);
}
