import org.apache.spark.TaskContext;
import org.apache.spark.sql.api.java.UDF1;

/** Stands in for cuDF: a UDF whose native library makes NVTX ranges. Each range is named for its true task. */
public class Ranges implements UDF1<Long, Long> {
    static {
        System.load(System.getenv("RANGES_LIBRARY"));
    }

    private static native void work(String name);

    @Override
    public Long call(Long value) {
        work("jvm task " + TaskContext.get().taskAttemptId());
        return value;
    }
}
