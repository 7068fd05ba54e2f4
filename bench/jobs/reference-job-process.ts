import '../../examples/reference-job.js';
