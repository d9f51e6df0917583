"""What each stage reads, computes and stores. Nothing else orchestrates a job."""
