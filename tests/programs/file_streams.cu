// Results saved with ofstream and loaded with ifstream.
#include <cstdio>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

int main()
{
	const std::string path = "timings.tmp";
	{
		std::ofstream csv(path);
		csv << "streams ms" << std::endl;
		for (int streams = 1; streams <= 4; streams *= 2) csv << streams << " " << 12.0 / streams << "\n";
	}
	std::ofstream(path, std::ios::app) << "8 1.75";

	std::ifstream in(path.c_str());
	char heading[32];
	in.getline(heading, sizeof(heading));
	int streams;
	float ms;
	while (in >> streams >> ms) std::cout << heading << ": " << streams << " " << ms << "\n";
	std::cout << in.eof() << in.fail() << in.bad() << "\n";
	in.clear();
	in.seekg(0, std::ios::end);
	std::cout << in.tellg() << " bytes\n";
	in.seekg(11);
	std::stringstream rest;
	rest << in.rdbuf();
	in.seekg(0);
	std::string whole((std::istreambuf_iterator<char>(in)), std::istreambuf_iterator<char>());
	std::cout << rest.str().size() << " " << whole.substr(0, 7) << "\n";
	in.close();

	std::vector<float> data = {1.5f, 2.5f, 3.5f}, back(4);
	std::fstream binary(path, std::ios::in | std::ios::out | std::ios::binary | std::ios::trunc);
	binary.write(reinterpret_cast<const char *>(data.data()), data.size() * sizeof(float));
	binary.seekg(0);
	binary.read(reinterpret_cast<char *>(&back[0]), back.size() * sizeof(float));
	std::cout << binary.gcount() << " " << back[2] << " " << binary.good() << "\n";
	binary.close();
	std::remove(path.c_str());
	if (!std::ifstream(path)) std::cout << "gone\n";
}
