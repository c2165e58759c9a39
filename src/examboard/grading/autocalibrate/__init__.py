"""AutoCalibrate (arXiv 2309.13308): criteria under which a judge grades as a person does."""
