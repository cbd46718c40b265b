# The Python peers: micromamba create -p DIR -f environment.yml
channels: [conda-forge]
dependencies: [python=3.13, numpy, scipy, scikit-learn, stumpy, tslearn, kmedoids, fftw, threadpoolctl]
