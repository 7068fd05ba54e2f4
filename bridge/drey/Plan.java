package drey;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** What the bridge knows of a job. It is read from JSON: src/flink/submit/plan.ts describes each field. */
public final class Plan implements Serializable {
    private static final long serialVersionUID = 1;

    public String name;
    public Map<String, String> parameters;
    public List<Chain> chains;
    public List<Edge> edges;
    public int awaitedSources;
    public String nodePath;
    public long stuckMillis;
    public long closeMillis;

    public static final class Chain implements Serializable {
        private static final long serialVersionUID = 1;

        public int id;
        public int parallelism;
        public boolean keyed;
        public List<Operator> operators;
    }

    public static final class Operator implements Serializable {
        private static final long serialVersionUID = 1;

        public int id;
        public String uid;
        public String name;
    }

    public static final class Edge implements Serializable {
        private static final long serialVersionUID = 1;

        public int id;
        public int from;
        public int to;
    }
}
