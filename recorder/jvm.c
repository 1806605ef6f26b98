/* Asking Spark's TaskContext through JNI. The functions are called by their places in JNI's tables, which its
 * specification fixes, so that building needs no JDK. */
#include "recorder.h"

#include <dlfcn.h>
#include <stdio.h>

typedef void (*const *const jni_table)(void);
typedef void *java_object;

enum { JNI_1_6 = 0x00010006 };

/* Calls entry `place` of a JavaVM or JNIEnv as a function that gives `type` and takes `parameters`. */
#define JNI(table, place, type, parameters) ((type(*) parameters)(*(table))[place])
#define GET_ENV(vm, env) JNI(vm, 6, int32_t, (jni_table *, jni_table **, int32_t))(vm, env, JNI_1_6)
#define FIND_CLASS(env, name) JNI(env, 6, java_object, (jni_table *, const char *))(env, name)
#define CLEAR_EXCEPTION(env) JNI(env, 17, void, (jni_table *))(env)
#define PUSH_FRAME(env) JNI(env, 19, int32_t, (jni_table *, int32_t))(env, 16)
#define POP_FRAME(env) JNI(env, 20, java_object, (jni_table *, java_object))(env, NULL)
#define GLOBAL_REF(env, object) JNI(env, 21, java_object, (jni_table *, java_object))(env, object)
#define CLASS_OF(env, object) JNI(env, 31, java_object, (jni_table *, java_object))(env, object)
#define FIND_METHOD(env, is_static, ...) \
    JNI(env, (is_static) ? 113 : 33, void *, (jni_table *, java_object, const char *, const char *))(env, __VA_ARGS__)
#define CALL_OBJECT(env, is_static, ...) \
    JNI(env, (is_static) ? 114 : 34, java_object, (jni_table *, java_object, void *, ...))(env, __VA_ARGS__)
#define CALL_LONG(env, ...) JNI(env, 52, int64_t, (jni_table *, java_object, void *, ...))(env, __VA_ARGS__)
#define GET_TEXT(env, text) JNI(env, 169, const char *, (jni_table *, java_object, void *))(env, text, NULL)
#define RELEASE_TEXT(env, ...) JNI(env, 170, void, (jni_table *, java_object, const char *))(env, __VA_ARGS__)
#define HAS_EXCEPTION(env) JNI(env, 228, uint8_t, (jni_table *))(env)

typedef int32_t list_vms_fn(jni_table **vms, int32_t room, int32_t *count);

static list_vms_fn *_Atomic list_vms;
static void *_Atomic context_class, *_Atomic get_context, *_Atomic get_task_id;
static atomic_bool identified;

bool jvm_find(void)
{
    void *library = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
    list_vms = (list_vms_fn *)dlsym(library ? library : RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    return list_vms != NULL;
}

/* Calls a method without arguments. NULL in, or any exception, gives NULL. */
static java_object call(jni_table *env, java_object target, bool is_static, const char *name, const char *type)
{
    void *method = target ? FIND_METHOD(env, is_static, is_static ? target : CLASS_OF(env, target), name, type) : NULL;
    java_object result = method ? CALL_OBJECT(env, is_static, target, method) : NULL;
    return HAS_EXCEPTION(env) ? NULL : result;
}

static void copy_text(jni_table *env, java_object text, char *into, size_t room)
{
    const char *bytes = text ? GET_TEXT(env, text) : NULL;
    if (bytes) {
        snprintf(into, room, "%s", bytes);
        RELEASE_TEXT(env, text, bytes);
    }
}

/* In local mode no command line names the application. */
static void identify(jni_table *env, struct recording_header *header)
{
    java_object spark =
        call(env, FIND_CLASS(env, "org/apache/spark/SparkEnv"), true, "get", "()Lorg/apache/spark/SparkEnv;");
    java_object executor = call(env, spark, false, "executorId", "()Ljava/lang/String;");
    java_object conf = executor ? call(env, spark, false, "conf", "()Lorg/apache/spark/SparkConf;") : NULL;
    java_object app = call(env, conf, false, "getAppId", "()Ljava/lang/String;");
    copy_text(env, app, header->app_id, sizeof header->app_id);
    if (app && !HAS_EXCEPTION(env))
        copy_text(env, executor, header->executor_id, sizeof header->executor_id);
}

static bool find_task_context(jni_table *env)
{
    java_object class = FIND_CLASS(env, "org/apache/spark/TaskContext");
    void *get = class ? FIND_METHOD(env, true, class, "get", "()Lorg/apache/spark/TaskContext;") : NULL;
    void *task_id = get ? FIND_METHOD(env, false, class, "taskAttemptId", "()J") : NULL;
    if (!task_id)
        return false;
    get_context = get;
    get_task_id = task_id;
    context_class = GLOBAL_REF(env, class);
    return context_class != NULL;
}

uint32_t jvm_task(struct recording_header *header, bool *hopeless)
{
    list_vms_fn *list = list_vms;
    jni_table *vm, *env;
    int32_t count = 0;
    *hopeless = !list;
    /* A thread that is not attached is left so, and an exception that is pending is the program's own. */
    if (!list || list(&vm, 1, &count) != 0 || count < 1 || GET_ENV(vm, &env) != 0 || HAS_EXCEPTION(env))
        return 0;
    int64_t id = -1;
    if (PUSH_FRAME(env) == 0) {
        *hopeless = !context_class && !find_task_context(env);
        java_object context = *hopeless ? NULL : CALL_OBJECT(env, true, context_class, get_context);
        if (!HAS_EXCEPTION(env) && context)
            id = CALL_LONG(env, context, get_task_id);
        if (HAS_EXCEPTION(env))
            id = -1;
        if (id >= 0 && header && !identified && !atomic_exchange(&identified, true) && !*header->app_id)
            identify(env, header);
        POP_FRAME(env);
    }
    CLEAR_EXCEPTION(env);
    return task_value(id);
}
