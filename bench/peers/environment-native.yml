# MKL, FFTW, FAISS and OpenCV: micromamba create -p DIR -f environment-native.yml
channels: [conda-forge]
dependencies: [python=3.12, faiss-cpu, mkl<2026, mkl-devel, libblas=*=*mkl, scipy, fftw, py-opencv=*=headless*]
