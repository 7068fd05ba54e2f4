package drey;

import org.apache.flink.runtime.operators.coordination.CoordinationRequest;

/** The submitter's request to the ResultRelay. src/flink/submit/java-objects.ts writes its serialized form. */
final class Fetch implements CoordinationRequest {
    private static final long serialVersionUID = 1;

    /** Confirms the last answer. */
    byte[] receipt;
}
