package drey;

/** A failure that the submitter shows as it is. src/flink/failures.ts finds it by this class's name. */
final class JobFailure extends Exception {
    private static final long serialVersionUID = 1;

    JobFailure(String message) {
        super(message);
    }
}
