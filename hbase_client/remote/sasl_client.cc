#include "hbase_client/remote/sasl_client.h"

#include <bit>

#include "base/error.h"

namespace calllog {

SaslClient::SaslClient(const KerberosSettings& settings, const std::string& host)
    : context_(settings, KerberosContext::Mechanism::kKerberos, "hbase", host),
      protection_(settings.least_protection) {}

std::string SaslClient::Respond(std::string_view challenge) {
  if (!context_.established()) return context_.Step(challenge);
  const std::string choice = ChooseProtection(context_.Unwrap(challenge, false));
  complete_ = true;
  return context_.Wrap(choice, false);
}

// The offer and the choice each have a byte with a bit for each protection, and then three bytes
// for the longest token that their sender takes.
std::string SaslClient::ChooseProtection(std::string_view offer) {
  const auto byte = [&](size_t at) { return static_cast<unsigned char>(offer[at]); };
  const unsigned offered = offer.size() == 4 ? byte(0) & 0b111U : 0;
  if (offered == 0) throw NeedsOperator("it offers no protection that SASL defines");
  const unsigned chosen = std::bit_floor(offered);
  const auto strongest = static_cast<Protection>(std::countr_zero(chosen));
  if (strongest < protection_) {
    throw NeedsOperator("it offers only {}, and --kerberos-protection asks for {}", Name(strongest),
                        Name(protection_));
  }
  protection_ = strongest;
  if (wraps()) {
    const size_t longest_token = size_t{byte(1)} << 16 | size_t{byte(2)} << 8 | byte(3);
    longest_message_ = context_.LongestMessage(longest_token, encrypts());
    if (longest_message_ == 0) throw NeedsOperator("its SASL buffer holds no message");
  }
  return static_cast<char>(chosen) + std::string(3, wraps() ? '\xFF' : '\0');
}

}  // namespace calllog
