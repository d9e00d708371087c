// A work-efficient scan and a stencil, written as homework is: globals, macros and no includes but one.
#include<iostream>
using namespace std;
#define N 512
#define T 128
#define size (N*sizeof(int))
#define RADIUS 2
int count=0,a[N],b[N];
__constant__ int weights[2*RADIUS+1]={1,2,3,2,1};

__global__ void scan(int*data,int*sums){
  __shared__ int temp[2*T];
  int t=threadIdx.x,base=2*T*blockIdx.x,offset=1;
  temp[2*t]=data[base+2*t];temp[2*t+1]=data[base+2*t+1];
  for(int d=T;d>0;d>>=1,offset*=2){
    __syncthreads();
    if(t<d)temp[offset*(2*t+2)-1]+=temp[offset*(2*t+1)-1];
  }
  if(!t){sums[blockIdx.x]=temp[2*T-1];temp[2*T-1]=0;}
  for(int d=1;d<=T;d*=2){
    offset>>=1;__syncthreads();
    if(t<d){int l=offset*(2*t+1)-1,r=l+offset,x=temp[l];temp[l]=temp[r];temp[r]+=x;}
  }
  __syncthreads();
  data[base+2*t]=temp[2*t];data[base+2*t+1]=temp[2*t+1];
}
void __global__ smooth(const int*in,const int*sums,int*out){
  int i=threadIdx.x+blockIdx.x*blockDim.x,s=0;
  #pragma unroll
  for(int k=-RADIUS;k<=RADIUS;k++){int j=min(max(i+k,0),N-1);s+=weights[k+RADIUS]*(__ldg(in+j)+(j>=2*T?sums[0]:0));}
  out[i]=s;
}
int main(){
  int*da,*db,*ds;srand(1234);
  for(int i=0;i<N;i++)a[i]=rand()%10;
  cudaMalloc((void**)&da,size);cudaMalloc((void**)&db,size);cudaMalloc((void**)&ds,8);
  cudaMemcpy(da,a,size,cudaMemcpyHostToDevice);
  scan<<<N/(2*T),T>>>(da,ds);
  smooth<<<ceil(N/(float)T),T>>>(da,ds,db);
  cudaMemcpy(b,db,size,cudaMemcpyDeviceToHost);
  for(int i=1;i<N;i++)if(b[i]<b[i-1])count++;
  cout<<"b[0]="<<b[0]<<" b[256]="<<b[256]<<" b[N-1]="<<b[N-1]<<" falls="<<count<<endl;
}
