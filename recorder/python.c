/* Reading TaskContext._taskContext._taskAttemptId in a PySpark worker, through the interpreter that is already in the
 * process. The attributes are private to PySpark, so any surprise means "no task". */
#include "recorder.h"

#include <dlfcn.h>

typedef struct python_object python_object;

/* clang-format off */
#define PYTHON_FUNCTIONS(X) \
    X(int, Py_IsInitialized, (void)) \
    X(void *, PyGILState_GetThisThreadState, (void)) \
    X(python_object *, PyErr_Occurred, (void)) \
    X(void, PyErr_Clear, (void)) \
    X(python_object *, PySys_GetObject, (const char *)) \
    X(python_object *, PyDict_GetItemString, (python_object *, const char *)) \
    X(python_object *, PyObject_GetAttrString, (python_object *, const char *)) \
    X(long long, PyLong_AsLongLong, (python_object *)) \
    X(void, Py_DecRef, (python_object *))
/* clang-format on */

#define AS_MEMBER(type, name, parameters) type(*_Atomic name) parameters;
static struct {
    PYTHON_FUNCTIONS(AS_MEMBER)
} api;
static void *(*_Atomic running_thread)(void);
static atomic_bool found;

bool python_find(void)
{
    bool all = true;
#define AS_LOOK_UP(type, name, parameters) \
    api.name = (type(*) parameters)dlsym(RTLD_DEFAULT, #name); \
    all &= api.name != NULL;
    PYTHON_FUNCTIONS(AS_LOOK_UP)
    void *running = dlsym(RTLD_DEFAULT, "PyThreadState_GetUnchecked"); /* its name since 3.13 */
    running_thread = (void *(*)(void))(running ? running : dlsym(RTLD_DEFAULT, "_PyThreadState_UncheckedGet"));
    found = all && running_thread;
    return found;
}

/* PyGILState_Check() would say yes to every thread once the process has made a subinterpreter. */
static bool holds_lock(void)
{
    void *running = running_thread();
    return running && running == api.PyGILState_GetThisThreadState();
}

bool python_task(uint32_t *task)
{
    static const char *const path[] = {"TaskContext", "_taskContext", "_taskAttemptId"};
    if (!found || !api.Py_IsInitialized() || !holds_lock() || api.PyErr_Occurred())
        return false;
    python_object *modules = api.PySys_GetObject("modules");
    python_object *object = modules ? api.PyDict_GetItemString(modules, "pyspark.taskcontext") : NULL;
    if (!object)
        return false;
    for (size_t step = 0; object && step < sizeof path / sizeof *path; step++) {
        python_object *owner = object;
        object = api.PyObject_GetAttrString(owner, path[step]);
        if (step) /* the module is borrowed */
            api.Py_DecRef(owner);
    }
    *task = object ? task_value(api.PyLong_AsLongLong(object)) : 0;
    api.Py_DecRef(object);
    api.PyErr_Clear();
    return true;
}
